import { badInput } from "../failure.js";

/** Only a number with many digits or an exponent can be at risk, and most lines have none. */
const SUSPECT = /[:,[]\s*-?(?:\d{16}|[\d.]+[eE]|0\.0{300})/;
const TOKEN = /\\.|"|-?\d[\d.eE+-]*/g;

/** Refuses valid JSON with a number that JSON.parse turns into another. Fractions may round. */
export function checkNumbers(json: string): void {
  if (!SUSPECT.test(json)) return;
  let inString = false;
  for (const [token] of json.matchAll(TOKEN)) {
    if (token === '"') inString = !inString;
    else if (!inString) checkNumber(token);
  }
}

function checkNumber(literal: string): void {
  const number = Number(literal);
  const size = Math.abs(number);
  if (size > 0 && size <= Number.MAX_SAFE_INTEGER) return;
  // Beyond any 64-bit id, a number with an exponent is a measurement.
  if (size > 2 ** 64 && size < Number.POSITIVE_INFINITY && /e/i.test(literal)) return;
  if (digitsOf(literal) === digitsOf(number.toExponential())) return;
  const shown = literal.length > 40 ? `${literal.slice(0, 40)}...` : literal;
  throw badInput(
    `The number ${shown} does not fit a double: it would become ${number}.`,
    'Put it in quotes. A value can then be stored as a bigint, as in {"key":1,"value":{"id":"9007199254740993"},"types":{"value":{"id":"bigint"}}}.',
  );
}

function digitsOf(literal: string): string {
  const digits = literal.replace(/e.*|[-.]/gi, "").replace(/^0+/, "");
  return digits.slice(0, digits.search(/[1-9]0*$/) + 1);
}
