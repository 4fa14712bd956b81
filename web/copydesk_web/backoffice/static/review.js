// Every page works without this. It only spares the reviewer reloads and mistakes.

document.addEventListener("click", (event) => {
  const link = event.target.closest("[data-reveals]");
  if (!link) return;
  event.preventDefault();
  const form = document.getElementById(link.dataset.reveals);
  form.hidden = !form.hidden;
  form.scrollIntoView({ block: "nearest" });
  form.querySelector("textarea").focus();
});

// One request at a time, so that a slow answer never replaces a newer one.
// Apply is ignored until all are back.
let pending = Promise.resolve();
let inFlight = 0;

document.addEventListener("submit", (event) => {
  const { target: form } = event;
  if ("inPlace" in form.dataset) {
    event.preventDefault();
    inFlight += 1;
    pending = pending
      .then(() => submitInPlace(form))
      .catch(() => location.reload())
      .finally(() => (inFlight -= 1));
  } else if (form.matches(".review-bar")) {
    if (inFlight || pointAtUnsavedEdit()) event.preventDefault();
  }
});

/** Whether an edit is typed but not saved. If so, say so there. */
function pointAtUnsavedEdit() {
  const unsaved = [...document.querySelectorAll("form:not([hidden]) textarea")].find(
    (box) => box.value !== box.defaultValue,
  );
  unsaved?.setCustomValidity("Save this edit first, or close it with Edit.");
  unsaved?.reportValidity();
  unsaved?.addEventListener("blur", () => unsaved.setCustomValidity(""), { once: true });
  return Boolean(unsaved);
}

/** Send a form, and replace only the parts of the page whose `data-state` has changed. */
async function submitInPlace(form) {
  const response = await fetch(form.action, { method: "POST", body: new FormData(form) });
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (response.status === 400) return form.submit(); // The server's own page explains the fault.
  if (!response.ok || !fresh.getElementById("decision")) throw new Error("The review has moved on.");
  const savedAnEdit = "after" in form.elements;
  if (savedAnEdit) form.hidden = true;
  // These two make a new revision. Any other rise is news that the reviewer has not read.
  if (savedAnEdit || form.elements.left_out.value === "false") document.querySelector("[name=revision]").value++;
  const focused = document.activeElement.id;
  for (const part of fresh.querySelectorAll("[data-state]")) {
    const old = document.getElementById(part.id);
    if (old && old.dataset.state !== part.dataset.state) old.replaceWith(part);
  }
  document.getElementById(focused)?.focus({ preventScroll: true });
}
