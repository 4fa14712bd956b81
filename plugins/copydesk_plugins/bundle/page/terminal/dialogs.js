import { byId } from "../basics.js";

/** Shows a dialog until `accept` takes its text without throwing. Gives false if the user cancels. */
export function askFor(id, title, text, accept) {
  const dialog = byId(id);
  const [form, field, fault] = ["form", `#${id}-text`, ".error"].map((part) => dialog.querySelector(part));
  byId(`${id}-title`).textContent = title;
  field.value = text;
  field.setSelectionRange(0, 0);
  fault.textContent = dialog.returnValue = "";
  const untouched = field.value;

  form.onreset = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    try {
      await accept(field.value);
      dialog.close("accepted");
    } catch (error) {
      fault.textContent = error.message;
    }
  };
  form.onkeydown = (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  };
  dialog.oncancel = (event) => {
    if (field.value === untouched || fault.textContent) return;
    event.preventDefault();
    fault.textContent = "Press Escape again to drop what you typed.";
  };
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      field.value = "";
      resolve(dialog.returnValue === "accepted");
    };
  });
}
