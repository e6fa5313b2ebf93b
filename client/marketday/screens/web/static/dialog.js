// The page's one dialog. It is made modal here, because iOS before 15.4 cannot do that.

export const dialog = /** @type {HTMLElement} */ (document.getElementById("dialog"));
const behind = document.querySelectorAll("body > header, body > main, body > footer, #toast");

/** What had the keyboard's focus before the dialog. @type {Element | null} */
let opener = null;

/** @param {boolean} open */
export function showDialog(open) {
  if (open !== dialog.hasAttribute("open")) {
    if (open) opener = document.activeElement;
    dialog.toggleAttribute("open", open);
    for (const part of behind) part.toggleAttribute("inert", open);
    if (!open && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
  }
  const first = dialog.querySelector("input[name=answer]") || document.getElementById("dialog-title");
  if (open && first instanceof HTMLElement && !dialog.contains(document.activeElement)) first.focus({ preventScroll: true });
}
