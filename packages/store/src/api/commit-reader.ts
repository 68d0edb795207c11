import { READERS, type RecordReader } from "@stillopen/core";
import { KIND } from "../backup/source.js";
import { decodeKey } from "../encoding/keys.js";
import { decodeValue } from "../encoding/values.js";

/** For `log` and `diff`: a data set is a table, and a record is a row. */
const reader: RecordReader = {
  rowOf: ({ dataSet, address, before, after }) => ({
    table: dataSet,
    key: decodeKey(address),
    before: before && decodeValue(before),
    after: after && decodeValue(after),
  }),
};

READERS.set(KIND, async () => reader);
