/** What moves the cursor, starts an escape sequence, breaks a line or reorders the text around it. */
const ACTIVE = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

/** One line that a terminal only displays. JSON stays valid, and means the same. */
export function printable(text: string): string {
  return text.replace(ACTIVE, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
