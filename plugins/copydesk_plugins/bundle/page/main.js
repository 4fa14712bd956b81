import { byId } from "./basics.js";
import { fileCommands } from "./files/commands.js";
import { FileSystem } from "./files/file_system.js";
import { acceptFiles } from "./files/transfer.js";
import { ModelChoice, NO_MODEL } from "./models/choice.js";
import { modelCommand } from "./models/commands.js";
import { Jobs } from "./models/jobs.js";
import { Store } from "./storage/store.js";
import { agentCommands } from "./team/agent_commands.js";
import { Roster } from "./team/roster.js";
import { runCommands } from "./team/run_commands.js";
import { sessionCommands } from "./team/session_commands.js";
import { Sessions } from "./team/sessions.js";
import { CommandHistory } from "./terminal/history.js";
import { listenToKeys } from "./terminal/keyboard.js";
import { Screen } from "./terminal/screen.js";
import { Shell } from "./terminal/shell.js";

function main() {
  const screen = new Screen();
  // Named by folder, so that bundles on one host keep apart.
  const store = new Store(`copydesk:${new URL(".", location).pathname}`, (trouble) => {
    byId("unsaved").hidden = !trouble;
    screen.print(trouble ?? "All is saved again.", trouble ? "error" : "note");
  });
  const [files, models, sessions] = [new FileSystem(store), new ModelChoice(store), new Sessions(store)];
  const parts = { files, sessions, jobs: new Jobs(models), roster: new Roster(store) };
  const shell = new Shell(screen, files, new CommandHistory(store));
  shell.add("Files", fileCommands(files));
  shell.add("Team", [modelCommand(models, parts.jobs), ...agentCommands(parts), ...runCommands(parts)]);
  shell.add("Sessions", sessionCommands(parts));
  listenToKeys(shell, () => parts.jobs.stop());
  acceptFiles(files, screen);

  shell.start(async () => {
    screen.print('A team of agents, in this page. Your work stays in this browser. Try "help".', "note");
    await store.open();
    await shell.history.load();
    await models.load();
    screen.print(models.label ? `Model: ${models.label}` : NO_MODEL, "note");
    if ((await sessions.list()).at(-1)?.reason === "interrupted") {
      screen.print('The last session was interrupted. "resume" does the tasks that are left.', "note");
    }
  });
}

main();
