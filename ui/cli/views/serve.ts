import type { InputOf, serveOperations } from "../../../actors/operations/serve/index.ts";
import { invitationLines } from "../../console/invitation.ts";
import { counted, timeOf } from "../../wording.ts";
import type { StaysOpen } from "../execute.ts";
import { style, type Views } from "../view.ts";
import { table } from "./table.ts";

export const views: Views<typeof serveOperations> & { serve: StaysOpen<InputOf<"serve">> } = {
  serve: {
    bare: true,
    opener: async () => (await import("../../console/open.ts")).openConsole,
    lines: () => [],
  },
  "serve start": {
    bare: true,
    lines: ({ address, login }) =>
      login
        ? [`The service runs the console at ${address}`, ...invitationLines(login)]
        : [
            `The service will run the console at ${address}`,
            "No service is running. Start it with `clt agent start`, then log in with `clt serve login`.",
          ],
  },
  "serve stop": {
    bare: true,
    lines: ({ stopped }) => [
      stopped ? `The service no longer runs the console at ${stopped}` : "The service runs no console.",
    ],
  },
  "serve status": {
    bare: true,
    lines: ({ consoles, service, logins }) => [
      ...consoles.map(({ address, pid, service, shell, gfx }) => {
        const facts = [
          service ? "run by the service" : `pid ${pid}`,
          shell && "shell allowed",
          gfx && "displays allowed",
        ];
        return [style.cyan(address), `  ${facts.filter(Boolean).join(", ")}`];
      }),
      service?.running === false
        ? style.yellow(
            `The service's console, ${service.address}, is not running. ${service.problem ?? "See `clt agent status`."}`,
          )
        : consoles.length === 0 && "No console is running.",
      "",
      ...(logins.length === 0
        ? ["No browser is logged in."]
        : table([
            ["LOGIN", "BROWSER", "SINCE", "LAST SEEN", "AT"],
            ...logins.map(({ id, browser, since, usedAt, site }) => [id, browser, timeOf(since), timeOf(usedAt), site]),
          ])),
    ],
  },
  "serve login": { bare: true, lines: invitationLines },
  "serve revoke": {
    bare: true,
    lines: ({ revoked }) => [`Revoked ${counted(revoked.length, "login")}, and every login link.`],
  },
};
