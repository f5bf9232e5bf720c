import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { classes } from "../../web/page/parts.ts";
import { nameIn, type State } from "../state.ts";
import { noChartNote, tally } from "../wording.ts";
import { Details } from "./details.tsx";
import { History, Transport } from "./history.tsx";
import { actionFor, keyLabel, pageBindings, tipFor } from "./keys.ts";
import type { Controls } from "./parts.tsx";
import { Canvas, Heading } from "./stage.tsx";
import { Tree } from "./tree.tsx";

const Help = ({ dialog }: { dialog: RefObject<HTMLDialogElement | null> }) => (
  <dialog ref={dialog} aria-label="Keys">
    <header>
      <h2>Keys</h2>
      <button type="button" onClick={() => dialog.current?.close()}>
        Close
      </button>
    </header>
    <dl>
      {pageBindings.map(({ keys, help }) => (
        <>
          <dt>
            {keys.map((key) => (
              <kbd>{keyLabel(key)}</kbd>
            ))}
          </dt>
          <dd>{help}</dd>
        </>
      ))}
    </dl>
  </dialog>
);

export function App({ state, controls }: { state: State; controls: Controls }) {
  const { daemon, offline, refusal, view } = state;
  const [zoomed, setZoomed] = useState(false);
  const dialog = useRef<HTMLDialogElement>(null);

  useLayoutEffect(() => {
    const press = (event: KeyboardEvent) => {
      const action = actionFor(event);
      if (!action) return;
      event.preventDefault();
      if (action === "zoom") setZoomed((was) => !was);
      else if (action === "help") dialog.current?.showModal();
      else if (action === "filter") document.querySelector<HTMLElement>("input[type=search]")?.focus();
      else controls.do(action);
    };
    // Before the element that has the focus, which may pass it on.
    addEventListener("keydown", press, true);
    return () => removeEventListener("keydown", press, true);
  }, [controls]);

  return (
    <div class="app">
      <header class="top">
        <img src="icon.svg" alt="" width={16} height={16} />
        <strong>clt inspect</strong>
        <span class="quiet">{daemon && tally(state.actors.values())}</span>
        <span class="daemon quiet">
          <span class={classes("dot", offline === null && daemon ? "good" : "warn")} />
          {offline === null && daemon ? `daemon ${daemon.version}, pid ${daemon.pid}` : "not connected"}
        </span>
        <button aria-pressed={zoomed} title={tipFor("zoom")} onClick={() => setZoomed(!zoomed)}>
          Zoom
        </button>
        <button title={tipFor("help")} onClick={() => dialog.current?.showModal()}>
          Keys
        </button>
      </header>
      <div class="alerts" role="status">
        {(offline ?? refusal) !== null && <p class="banner">{offline ?? refusal}</p>}
      </div>
      <Tree state={state} controls={controls} />
      {view && (
        <>
          <History state={state} view={view} controls={controls} />
          <main>
            <Heading view={view} past={state.at !== null} />
            {view.chart && <Canvas chart={view.chart} moment={view.moment} zoomed={zoomed} />}
            {!view.chart && <p class="canvas quiet">{noChartNote}</p>}
            <Transport state={state} view={view} controls={controls} />
          </main>
          <Details moment={view.moment} nameOf={nameIn(state)} />
        </>
      )}
      <Help dialog={dialog} />
    </div>
  );
}
