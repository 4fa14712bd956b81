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

// Changing an option or turning the page plans again. The note and the wish for tests go along.
function carry(parameters) {
  const chosen = new FormData(document.forms.confirm);
  for (const name of ["message", "requireEvals"]) {
    if (chosen.has(name)) parameters.set(name, chosen.get(name));
    else parameters.delete(name);
  }
}
if (document.forms.options) {
  document.forms.options.addEventListener("formdata", ({ formData }) => carry(formData));
  document.querySelector(".pager")?.addEventListener("click", ({ target }) => {
    if (!target.href) return;
    const address = new URL(target.href);
    carry(address.searchParams);
    target.href = address;
  });
}

// A secret comes as the answer to a form. Reloading must not make another.
const secret = document.querySelector("[data-reloads-as]");
if (secret) history.replaceState(null, "", secret.dataset.reloadsAs);
