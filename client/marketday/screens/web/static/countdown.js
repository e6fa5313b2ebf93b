// Counts a table's clocks down between the server's messages.

const WARNING = 10;
let timer = 0;

/** Start from the figures that `part` has just been given. @param {Element} part */
export function countDown(part) {
  const clocks = /** @type {NodeListOf<HTMLElement>} */ (part.querySelectorAll("[data-running]"));
  const since = performance.now();
  const show = () => {
    for (const clock of clocks) {
      const left = Number(clock.dataset.seconds) - (performance.now() - since) / 1000;
      clock.textContent = String(Math.max(0, Math.ceil(left)));
      clock.classList.toggle("low", left <= WARNING);
    }
  };
  clearInterval(timer);
  show();
  if (clocks.length) timer = setInterval(show, 200);
}
