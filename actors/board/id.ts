/** Without the characters that are taken for one another. */
const letters = "abcdefghjkmnpqrstuvwxyz";
const digits = "23456789";

const pick = (characters: string): string => characters.charAt(Math.floor(Math.random() * characters.length));

/** It starts with a letter and holds a digit, so it is never a number, a status or any other word. */
export function newTaskId(): string {
  for (;;) {
    const id = pick(letters) + Array.from({ length: 5 }, () => pick(letters + digits)).join("");
    if (/\d/.test(id)) return id;
  }
}
