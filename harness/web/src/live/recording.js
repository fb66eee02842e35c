// The dialog that offers a recorded scenario.
import { byId } from "../dom.js";

/** @param {Recording} recording */
export function showRecording({ yaml, eeprom, advice }) {
  for (const [id, text] of Object.entries({ "save-yaml": yaml, "save-eeprom": eeprom })) {
    const link = byId(id, HTMLAnchorElement);
    URL.revokeObjectURL(link.href);
    Object.assign(link, { hidden: !text, href: URL.createObjectURL(new Blob([text ?? ""])) });
  }
  Object.assign(byId("yaml", HTMLTextAreaElement), { value: yaml ?? "", hidden: !yaml });
  byId("advice", HTMLElement).textContent = advice;
  byId("recording", HTMLDialogElement).showModal();
}
