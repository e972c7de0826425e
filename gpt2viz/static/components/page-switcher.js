/**
 * Returns `showPage(name)`, which makes that page the only visible one in `container` and returns it.
 * Each page is created by `createPage(name)` on first use.
 */
export function createPageSwitcher(container, createPage) {
  const pages = new Map();
  return (name) => {
    if (!pages.has(name)) pages.set(name, container.appendChild(createPage(name)));
    for (const [pageName, page] of pages) page.hidden = pageName !== name;
    return pages.get(name);
  };
}
