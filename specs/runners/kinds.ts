import { containerPrograms, startContainer } from "./rigs/container.mjs";
import { nomadPrograms, startNomad } from "./rigs/nomad.mjs";
import { sshdPath, startSshd } from "./rigs/sshd.mjs";

/** Each transport's rig, and the programs that it needs. */
export const kinds = {
  ssh: { start: startSshd, programs: [sshdPath, "ssh"] },
  docker: { start: startContainer, programs: containerPrograms },
  nomad: { start: startNomad, programs: nomadPrograms },
};
