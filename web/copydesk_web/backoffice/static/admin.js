// Slow buttons that say so, and pages that must not be sent twice.

// A button with `data-busy` shows those words until the next page arrives.
addEventListener("submit", ({ submitter, defaultPrevented }) => {
  if (defaultPrevented || !submitter?.dataset.busy) return;
  const before = [...submitter.childNodes];
  submitter.textContent = submitter.dataset.busy;
  submitter.form.inert = true;
  addEventListener("pagehide", () => {
    submitter.replaceChildren(...before);
    submitter.form.inert = false;
  }, { once: true });
});

// An export's choices are nothing to lose, and its download leaves the page where it is.
document.querySelector(".deploy-export")?.removeAttribute("data-guard");

// Changing an option plans again, and the note that was typed goes along.
document.getElementById("options")?.addEventListener("formdata", ({ formData }) => {
  const note = document.getElementById("message");
  if (note) formData.set("message", note.value);
});

// A secret comes as the answer to a form. Reloading must not make another.
const secret = document.querySelector("[data-reloads-as]");
if (secret) history.replaceState(null, "", secret.dataset.reloadsAs);
