import { useState } from "preact/hooks";
import type { Moment } from "../../../actors/inspect/terms.ts";
import { classes, useNow } from "../../web/page/parts.ts";
import { fieldsOf, sectionsOf, type Item } from "../sections.ts";
import { brief } from "../wording.ts";

/** A longer text is worth unfolding. */
const shortTextLength = 28;

/** What lies inside is drawn only once it is unfolded, since a context can be large. */
function Field({ label, text, value }: Item) {
  const [open, setOpen] = useState(false);
  const fields = fieldsOf(value);
  const isLong = typeof value === "string" && value.length > shortTextLength;
  const kind = text === undefined && (value === null ? "quiet" : typeof value);
  const line = (
    <>
      <span class="key">{label}</span>
      <span class={classes("value", kind)}>{text ?? brief(value)}</span>
    </>
  );
  if (fields.length === 0 && !isLong) return <li class={classes("field", text !== undefined && "wraps")}>{line}</li>;
  return (
    <li>
      <details open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary class="field">{line}</summary>
        {open && (isLong ? <pre>{value}</pre> : <Fields items={fields} />)}
      </details>
    </li>
  );
}

const Fields = ({ items }: { items: Item[] }) => (
  <ul class="fields">
    {items.map((item, at) => (
      <Field key={`${at} ${item.label}`} {...item} />
    ))}
  </ul>
);

export function Details({ moment, nameOf }: { moment: Moment; nameOf: (id: string) => string }) {
  return (
    <aside class="details scrolls" aria-label="Details" tabIndex={0}>
      {sectionsOf(moment, useNow(), nameOf).map(({ title, aside, note, items }) => {
        const [name] = title.split(" ");
        return (
          <section key={name} aria-label={name}>
            <header>
              <h2>{title}</h2>
              {aside && <span class={aside.tone}>{aside.text}</span>}
            </header>
            {note && <p class={classes("note", note.tone)}>{note.text}</p>}
            <Fields items={items} />
          </section>
        );
      })}
    </aside>
  );
}
