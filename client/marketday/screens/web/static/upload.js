// Sends a file in parts. The server answers each part with where the next begins, or with null.
//
// A phone often loses its link while its camera or file picker is open, so an unanswered part is
// sent again.

const PART = 128 * 1024;
const BETWEEN_PARTS = 40;
const PATIENCE = 3000;
const TRIES = 10;

/** @param {(intent: string, fields: Record<string, string>) => void} send */
export function uploader(send) {
  /** @type {{ file: File, intent: string } | null} */
  let current = null;
  let timer = 0;

  /** @param {number} at @param {number} tries */
  async function sendPart(at, tries) {
    const upload = current;
    if (!upload || !tries) return stop();
    const { file, intent } = upload;
    timer = setTimeout(sendPart, PATIENCE, at, tries - 1);
    const bytes = new Uint8Array(await file.slice(at, at + PART).arrayBuffer());
    const data = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
    if (upload === current) send(intent, { file: file.name, size: String(file.size), at: String(at), data });
  }

  function stop() {
    clearTimeout(timer);
    current = null;
    document.body.removeAttribute("aria-busy");
  }

  return {
    /** Send the file of a field, in place of any that is on its way. @param {HTMLInputElement} input */
    start(input) {
      const [file] = input.files || [];
      if (!file) return;
      stop();
      current = { file, intent: input.dataset.file || "" };
      document.body.setAttribute("aria-busy", "true");
      sendPart(0, TRIES);
      input.value = "";
    },

    /** @param {number | null} at */
    answered(at) {
      clearTimeout(timer);
      if (at === null) stop();
      else timer = setTimeout(sendPart, BETWEEN_PARTS, at, TRIES);
    },
  };
}
