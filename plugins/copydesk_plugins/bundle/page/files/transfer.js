// Files to and from the user's computer.
import { Refusal, byId } from "../basics.js";
import { MAX_FILE_LENGTH } from "./file_system.js";

export function download(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export const pickFiles = () => byId("picker").click();

/** Puts files that are picked or dropped into the current folder. */
export function acceptFiles(files, screen) {
  async function take(chosen) {
    for (const file of chosen) {
      try {
        const text = await decodeFile(file);
        await files.update(`./${file.name}`, (present) => {
          if (present === undefined) return text;
          throw new Refusal("it already exists here. Move or remove that one first.");
        });
        screen.print(`Added ${files.resolve(`./${file.name}`)}`, "note");
      } catch (error) {
        screen.print(`${file.name}: ${error.message}`, "error");
      }
    }
  }

  byId("picker").addEventListener("change", ({ target }) => {
    take([...target.files]);
    target.value = "";
  });
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    take([...event.dataTransfer.files]);
  });
}

async function decodeFile(file) {
  if (file.size > MAX_FILE_LENGTH) throw new Refusal("it is over 5 MB.");
  const bytes = new Uint8Array(await file.arrayBuffer());
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.subarray(0, 2).join()];
  let text;
  try {
    text = new TextDecoder(marked ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    text = new TextDecoder("windows-1252").decode(bytes);
  }
  if (text.includes("\0")) throw new Refusal("only text files can be added.");
  return text;
}
