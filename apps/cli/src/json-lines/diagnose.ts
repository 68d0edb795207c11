import { badInput, type Failure } from "../failure.js";

export const FORMAT_HINT = 'Write one {"key":…,"value":…} on each line.';

/** Names what a line is instead of a JSON object, if its start shows that. */
export function otherFormat(text: string): Failure | undefined {
  // The mark keeps a cut from passing for the line's end.
  const start = text.length > 1000 ? `${text.slice(0, 1000)}…` : text;
  if (start.startsWith("[")) {
    return badInput("This is a JSON array, not JSON Lines.", "Convert it with: jq -c '.[]'");
  }
  if (/\}\s*\r\s*\{/.test(start)) {
    return badInput("Its lines end with a bare CR.", "Save it with LF or CRLF line ends.");
  }
  if (/^(?:#|\/\/|\/\*)/.test(start)) {
    return badInput("This is a comment, and JSON Lines has none.", "Remove it.");
  }
  if (/^[^{]+[,;|\t]/.test(start)) {
    return badInput("This looks like CSV or another table, not JSON Lines.", FORMAT_HINT);
  }
  if (/\}\s*,$/.test(start)) {
    return badInput("It ends with a comma, as in a JSON array.", FORMAT_HINT);
  }
  if (/^\{(?:.*[{[,:])?\s*$/s.test(start)) {
    return badInput(
      "The record does not end on this line: it is pretty-printed JSON, or was cut off.",
      "Put each record on one line, as this does: jq -c .",
    );
  }
  if (start.startsWith("```")) return badInput("This is a Markdown code fence.", "Remove it.");
  if (/[:,[]\s*-?(?:NaN|Infinity)\s*[,\]}]/.test(start)) {
    return badInput(
      "JSON has no NaN or Infinity.",
      'Write null, or name the type, as in {"key":1,"value":"NaN","types":{"value":"number"}}.',
    );
  }
  return undefined;
}

/** For bytes that are not UTF-8, or that hold a zero, which JSON never does. */
export function otherEncoding(bytes: Buffer): Failure {
  const start = bytes.toString("hex", 0, 4);
  if (/^(?:fffe|feff|(?!00)..00..00|00..00(?!00)..|0000feff)/.test(start)) {
    return badInput("This is UTF-16 or UTF-32, not UTF-8.", "Save it as UTF-8.");
  }
  if (start.startsWith("1f8b")) {
    return badInput("This is compressed with gzip.", "Pipe it through gunzip.");
  }
  return badInput(
    "It is not valid UTF-8 text.",
    "Save it as UTF-8, or convert it, as in: iconv -f WINDOWS-1252 -t UTF-8",
  );
}
