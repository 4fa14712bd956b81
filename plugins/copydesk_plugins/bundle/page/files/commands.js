import { Refusal } from "../basics.js";
import { askFor } from "../terminal/dialogs.js";
import { baseName } from "./file_system.js";
import { download, pickFiles } from "./transfer.js";

export function fileCommands(files) {
  /** Goes on past a name that fails, as a shell does. */
  const forEachName = (act) => async (call) => {
    for (const name of call.words) await act(name, call).catch(call.fail);
  };

  const copy = (move) => async ({ words, options }) => {
    const destination = words.pop() + (words.length > 1 ? "/" : "");
    for (const name of words) await files.copy(name, destination, { move, recursive: move || options.r });
  };

  async function edit({ words: [name], note }) {
    const path = files.resolve(name);
    let known = await files.read(path).catch(() => undefined);
    const save = (text) => files.update(path, (present) => {
      if (present === known) return text;
      known = present;
      throw new Refusal("The file has changed since you opened it. Save again to replace it.");
    });
    if (await askFor("editor", path, known ?? "", save)) note(`Saved ${path}`);
  }

  return [
    {
      usage: "ls [PATH]",
      about: "List a folder",
      ignores: "-l -a",
      async run({ words: [name = "."], print }) {
        const names = await files.list(name);
        if (names.length) print(names.join("\n"));
      },
    },
    { usage: "cd [FOLDER]", about: "Change folder", run: ({ words: [name = "/"] }) => files.enter(name) },
    { usage: "pwd", about: "Show the current folder", run: ({ print }) => print(files.current) },
    {
      usage: "cat FILE...",
      about: "Show files",
      run: forEachName(async (name, { write }) => write(await files.read(name))),
    },
    {
      usage: "mkdir [-p] FOLDER...",
      about: "Make folders, with -p their parents too",
      run: forEachName((name, { options }) => files.makeFolder(name, { parents: options.p })),
    },
    {
      usage: "touch FILE...",
      about: "Make empty files",
      run: forEachName((name) => files.update(name, (text = "") => text)),
    },
    {
      usage: "rm [-r] [-f] PATH...",
      about: "Remove files, with -r folders too",
      run: forEachName((name, { options }) => files.remove(name, { recursive: options.r, force: options.f })),
    },
    { usage: "cp [-r] PATH... TO", about: "Copy", run: copy(false) },
    { usage: "mv PATH... TO", about: "Move or rename", run: copy(true) },
    { usage: "edit FILE", about: "Edit a file. Ctrl+S saves", run: edit },
    { usage: "upload", about: "Add files from your computer, or drop them here", run: pickFiles },
    {
      usage: "download FILE",
      about: "Save a file to your computer",
      run: async ({ words: [name] }) => download(baseName(files.resolve(name)), await files.read(name)),
    },
  ];
}
