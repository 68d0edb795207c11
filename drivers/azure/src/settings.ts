import {
  type SharedSettings,
  sharedSettingEntries,
  textSetting,
} from "@stillopen/objects/internal";
import * as v from "valibot";

export interface AzureSettings extends SharedSettings {
  /** The storage account, in place of the one that the variables name. */
  readonly account?: string | undefined;
  /** The access tier of every blob that is written: "Hot", "Cool" or "Cold". */
  readonly storageClass?: string | undefined;
  /** The scope whose key the server encrypts every blob with. */
  readonly encryptionScope?: string | undefined;
}

export const azureEntries = {
  ...sharedSettingEntries,
  account: v.optional(
    v.pipe(
      v.string(),
      v.regex(/^[a-z0-9]{3,24}$/, "expected 3 to 24 lower-case letters and digits"),
    ),
  ),
  storageClass: v.optional(
    v.pipe(v.string(), v.regex(/^(hot|cool|cold)$/i, "expected Hot, Cool or Cold")),
  ),
  encryptionScope: textSetting,
};
