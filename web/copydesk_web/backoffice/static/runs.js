// A live timeline holds still while one of its calls is open, so that it can be read.

document.addEventListener("toggle", ({ target }) => {
  const timeline = target.closest("#timeline:is([data-live], [data-held])");
  const isRead = Boolean(timeline?.querySelector("details[open]"));
  timeline?.toggleAttribute("data-held", isRead);
  timeline?.toggleAttribute("data-live", !isRead);
}, true);

document.addEventListener("click", ({ target }) => {
  const turner = target.closest("#timeline .pager a");
  if (turner) turner.hash = "timeline";
});
