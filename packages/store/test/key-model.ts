import fc from "fast-check";

const rank = (key) => ["number", "string", "object"].indexOf(typeof key);
const codePoints = (text) => [...text].map((each) => each.codePointAt(0));

/** The documented order, written without the encoding. */
export function compareKeys(a, b) {
  if (rank(a) !== rank(b)) return Math.sign(rank(a) - rank(b));
  if (typeof a === "number") return Number(a > b) - Number(a < b);
  if (typeof a === "string") return compareKeys(codePoints(a), codePoints(b));
  for (let at = 0; at < Math.min(a.length, b.length); at++) {
    const order = compareKeys(a[at], b[at]);
    if (order) return order;
  }
  return Math.sign(a.length - b.length);
}

export function withinBounds(key, { start, end, prefix }) {
  if (start !== undefined && compareKeys(key, start) < 0) return false;
  if (end !== undefined && compareKeys(key, end) >= 0) return false;
  if (prefix === undefined) return true;
  return rank(key) === rank(prefix) && compareKeys(key.slice(0, prefix.length), prefix) === 0;
}

/** Few and awkward parts, so that keys often meet and often share a prefix. */
const text = fc.string({
  unit: fc.constantFrom("\0", "\x01", "a", "ÿ", "\uffff", "😀"),
  maxLength: 2,
});
const simple = fc.oneof(text, fc.constantFrom(-Infinity, -1, 0, 5e-324, 2, Infinity));
const list = fc.array(fc.oneof(simple, fc.array(simple, { maxLength: 1 })), { maxLength: 2 });
export const nearKey = fc.oneof(simple, list);

const sometimes = (arbitrary) =>
  fc.oneof(fc.constant(undefined), fc.constant(undefined), arbitrary);
export const anyBounds = fc.record({
  start: sometimes(nearKey),
  end: sometimes(nearKey),
  prefix: sometimes(fc.oneof(text, list)),
});
