// Lists what would keep somebody from reading the page.
(() => {
  const faults = new Set();
  const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
  const luminance = (colour) => {
    const [r, g, b] = channels(colour).map((c) => (c / 255 <= 0.04045 ? c / 255 / 12.92 : ((c / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const backdrop = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return channels(colour)[3] === 0 ? backdrop(element.parentElement) : colour;
  };
  for (const element of document.body.querySelectorAll(":not(svg *)")) {
    if (![...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim())) continue;
    const [dark, light] = [getComputedStyle(element).color, backdrop(element)].map(luminance).sort((a, b) => a - b);
    if ((light + 0.05) / (dark + 0.05) < 4.5) faults.add(`${element.tagName}.${element.className} has too little contrast`);
  }
  const signs = new Map();
  for (const element of document.querySelectorAll(".sign, .cell")) {
    const colour = backdrop(element);
    if (!element.ariaLabel) faults.add(`${element.className} has no name`);
    if ((signs.get(element.textContent) ?? colour) !== colour) faults.add(`only colour tells one ${element.textContent} from another`);
    signs.set(element.textContent, colour);
  }
  if (luminance(backdrop(document.body)) < 0.5 !== matchMedia("(prefers-color-scheme: dark)").matches) faults.add("the colour scheme is not the user's");
  if (document.documentElement.scrollWidth > innerWidth) faults.add("the page is wider than the window");
  const ids = [...document.querySelectorAll("[id]")].map((element) => element.id);
  ids.filter((id, at) => ids.indexOf(id) !== at).forEach((id) => faults.add(`two elements have the id ${id}`));
  return [...faults].join("\n");
})()
