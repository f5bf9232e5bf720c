/** Keeps a result small enough for a model's context, as valid JSON that says what it has left out. */

const resultCharactersMax = 16_000;

const cutTo = (items: number, characters: number) => (_key: string, value: unknown) => {
  if (typeof value === "string" && value.length > characters)
    return `${value.slice(0, characters)}… (${value.length - characters} more characters)`;
  if (Array.isArray(value) && value.length > items)
    return [...(value as unknown[]).slice(0, items), `… ${value.length - items} more. Ask for less, or for one.`];
  return value;
};

export function bounded(result: unknown): string {
  const whole = JSON.stringify(result ?? null);
  if (whole.length <= resultCharactersMax) return whole;
  const plain: unknown = JSON.parse(whole);
  for (let share = 1; share > 0.005; share *= 0.7) {
    const text = JSON.stringify(plain, cutTo(Math.ceil(200 * share), Math.ceil(14_000 * share ** 2) + 200));
    if (text.length <= resultCharactersMax) return text;
  }
  return JSON.stringify(`The result has ${whole.length} characters, which is too many. Ask for less.`);
}
