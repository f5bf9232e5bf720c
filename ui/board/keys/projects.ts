import { attach, openConsole } from "../actions/handover.ts";
import { moveInList, showPage, toggleLog } from "../actions/navigation.ts";
import {
  askForHours,
  change,
  cycleModel,
  nextValues,
  openNeed,
  openProject,
  pauseHard,
  subjectInPane,
  switchOnOrOff,
  unregister,
} from "../actions/projects.ts";
import { retry, run, stopAll, stopOrResume } from "../actions/runs.ts";
import { questionOf, reply } from "../actions/threads.ts";
import { selectedNeed, selectedProject, type State } from "../state.ts";
import { key, keyOn, movingKeys, on, type Keys } from "./binding.ts";

const projectKey = keyOn((state) => (state.list === "projects" ? selectedProject(state) : undefined));
const needKey = keyOn(selectedNeed);
const questionKey = keyOn((state) => questionOf(selectedNeed(state)?.root ?? "", selectedNeed(state)));
const rootKey = keyOn((state) => (state.list === "needs" ? selectedNeed(state) : selectedProject(state))?.root);

const switchKey = (pressed: string, help: string, name: keyof typeof nextValues, hint?: string) =>
  projectKey([pressed], help, (app, project) => change(app, project, name, nextValues[name]), { hint });

const isRegistered = (state: State): boolean => selectedProject(state)?.registered === true;

export const projectKeys: Keys = {
  title: "Projects",
  active: on("projects"),
  bindings: [
    ...movingKeys("Select a row", 0.3, moveInList),
    projectKey(
      ["ENTER"],
      "Open the project's board. With `shell-init`, quitting then leaves the shell there",
      (app, { root }) => openProject(app, root),
      { when: isRegistered, hint: "open" },
    ),
    questionKey(["ENTER"], "Under Needs me: answer a question", reply, { hint: "answer" }),
    needKey(["ENTER", "o"], "Under Needs me: go to the task, its review or its lane", openNeed, { hint: "open" }),
    projectKey([" ", "ENTER"], "Switch the project ON or OFF; register it if it is not", switchOnOrOff, {
      hint: (state) => (isRegistered(state) ? "on/off" : "register"),
    }),
    projectKey(["P"], "Pause it hard: switch it OFF, and park its runs until it is ON", pauseHard, {
      when: isRegistered,
    }),
    projectKey(["w"], "Set its working hours", askForHours),
    key(
      ["!", "LEFT", "RIGHT"],
      "Switch between the projects and Needs me",
      ({ state }) => (state.list = state.list === "needs" ? "projects" : "needs"),
      { hint: (state) => (state.list === "needs" ? "projects" : "needs me") },
    ),
    switchKey("g", "Cycle its Git mode: OFF, COM, PUSH", "git", "git"),
    projectKey(["m"], "Cycle its model: your default, then each that is enabled", cycleModel, { hint: "model" }),
    switchKey("f", "Switch fast mode on or off", "fast"),
    switchKey("t", "Cycle how hard its model thinks", "effort"),
    switchKey("a", "Cycle its agent", "agent"),
    switchKey("v", "Switch review of every task on or off", "review"),
    projectKey(["+", "-"], "More or fewer tasks at once", (app, project, pressed) =>
      change(app, project, "parallel", ({ parallel }) => String(Math.max(parallel + (pressed === "+" ? 1 : -1), 1))),
    ),
    key(["l"], "Show its live or latest log", ({ state }) => toggleLog(state), { hint: "log" }),
    rootKey(["r"], "Retry now whatever waits out a failure", retry, { hint: "retry" }),
    rootKey(["R"], "Work through its board", (app, root) => run(app, root), { hint: "run" }),
    rootKey(["X"], "Stop all its work", stopAll),
    key(["s", "S"], "Stop or resume its one task, or the one whose log shows", (app) =>
      stopOrResume(app, subjectInPane(app)),
    ),
    key(["i", "c"], "Take that task's session over, or talk in it, as on the board", (app, pressed) =>
      attach(app, subjectInPane(app), pressed === "c"),
    ),
    rootKey(["C"], "A fresh agent in the project", (app, root) => openConsole(app, root)),
    projectKey(["DELETE"], "Take it off the list; its files stay", unregister, { when: isRegistered }),
    key(["TAB", "SHIFT_TAB", "ESCAPE"], "Back to the board", ({ state }) => showPage(state, "board"), {
      hint: "board",
    }),
  ],
};
