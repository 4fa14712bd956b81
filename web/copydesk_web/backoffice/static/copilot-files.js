// Attaching files to the copilot's next message: by button, paste or drop.

export function attachments(chat, address, attached, { answerOf, complain, keep }) {
  const [list, picker, template] = ["files", "picker", "file"].map((name) => chat.querySelector(`#copilot-${name}`));
  const uploading = new Map();

  function chip(name, remove) {
    const element = template.content.firstElementChild.cloneNode(true);
    element.firstElementChild.textContent = name;
    Object.assign(element.lastElementChild, { ariaLabel: `Remove ${name}`, onclick: remove, hidden: !remove });
    return element;
  }

  function show() {
    const ready = attached().map((file) => chip(file.name, () => remove(file)));
    list.replaceChildren(...ready, ...[...uploading.keys()].map(({ name }) => chip(`Reading ${name}…`)));
  }

  function remove(file) {
    attached().splice(attached().indexOf(file), 1);
    answerOf(`${address}/${file.id}/delete`, new FormData()).catch(() => {}); // Unsent, it expires anyway.
    keep();
    show();
    chat.querySelector("#copilot-text").focus();
  }

  async function upload(file) {
    const body = new FormData();
    body.set("file", file);
    try {
      const added = JSON.parse(await answerOf(address, body));
      attached().push(added);
      keep();
      return true;
    } catch (error) {
      complain(error.message);
      return false;
    } finally {
      uploading.delete(file);
      show();
    }
  }

  function add(event, files) {
    if (!files.length) return;
    event.preventDefault();
    complain("");
    for (const file of files) uploading.set(file, upload(file));
    picker.value = "";
    show();
  }

  chat.querySelector("#copilot-attach").addEventListener("click", () => picker.click());
  picker.addEventListener("change", (event) => add(event, [...picker.files]));
  // Office programs put a picture of copied text beside the text.
  chat.addEventListener("paste", (event) => event.clipboardData.types.includes("text/rtf") || add(event, [...event.clipboardData.files]));
  for (const type of ["dragover", "dragleave", "drop"]) {
    chat.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      chat.classList.toggle("dropping", type === "dragover");
      if (type === "drop") add(event, [...event.dataTransfer.files]);
    });
  }

  return { show, uploaded: async () => (await Promise.all(uploading.values())).every(Boolean) };
}
