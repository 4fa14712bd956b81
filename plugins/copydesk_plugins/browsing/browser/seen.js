// What a person would see of the page, shadow trees included, and the controls that steps can name.
() => {
  const MOST_CONTROLS = 60;
  const ATTRIBUTES = ["alt", "class", "colspan", "id", "open", "role", "rowspan", "start", "type"];
  const controls = new Set();
  const escaped = (text) => text.replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const short = (text) => (text ?? "").trim().replace(/\s+/g, " ").slice(0, 60);

  // Its words stand apart from their neighbours', whatever its tag. Code keeps its own spacing.
  const isOwnBox = (element, style) => !/^(inline|contents|ruby)/.test(style.display) && !element.closest("pre");

  function noteControl(element) {
    const isButton = element.matches(
      "button, summary, [role=button], [role=tab], input:is([type=submit], [type=button], [type=image])",
    );
    if (!isButton && !element.matches("input, textarea, select")) return;
    const label = element.labels?.[0]?.cloneNode(true);
    label?.querySelectorAll("select, textarea").forEach((field) => field.remove());
    const own = isButton ? element.innerText || element.value : element.placeholder;
    const id = element.id && `#${CSS.escape(element.id)}`;
    const name = short(element.ariaLabel) || short(label?.textContent) || short(own) || element.name || id;
    const options = [...(element.options ?? [])].map((option) => short(option.label));
    const choices = options.length ? `: ${options.slice(0, 12).join(", ")}${options[12] ? ", …" : ""}` : "";
    const isTyped = !isButton && !element.matches("select, [type=password], [type=checkbox], [type=radio]");
    const value = isTyped && short(element.value) ? ` = ${short(element.value)}${element.value[60] ? "…" : ""}` : "";
    if (name) controls.add(`- ${short(name)} (${isButton ? "button" : element.type}${choices})${value}`);
  }

  function written(node) {
    if (node.nodeType === Node.TEXT_NODE) return escaped(node.data);
    if (!(node instanceof Element) || node.matches("noscript, svg, iframe")) return "";
    const style = getComputedStyle(node);
    if (style.display === "none" || style.visibility === "hidden") return "";
    noteControl(node);
    const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
    const children = assigned.length ? assigned : (node.shadowRoot ?? node).childNodes;
    const attributes = ATTRIBUTES.filter((name) => node.hasAttribute(name)).map(
      (name) => ` ${name}="${escaped(node.getAttribute(name))}"`,
    );
    if (node instanceof HTMLAnchorElement && node.hasAttribute("href")) {
      const href = node.getAttribute("href");
      attributes.push(` href="${escaped(href.startsWith("#") ? href : node.href)}"`);
    }
    if (node.checked) attributes.push(" checked");
    const gap = node.matches("button, label") || isOwnBox(node, style) ? " " : "";
    const tag = node.localName;
    return `${gap}<${tag}${attributes.join("")}>${[...children].map(written).join("")}</${tag}>${gap}`;
  }

  const html = `<title>${escaped(document.title)}</title>${written(document.documentElement)}`;
  const listed = [...controls].slice(0, MOST_CONTROLS);
  if (controls.size > MOST_CONTROLS) listed.push(`- and ${controls.size - MOST_CONTROLS} more`);
  return { html, controls: listed.join("\n"), type: document.contentType };
}
