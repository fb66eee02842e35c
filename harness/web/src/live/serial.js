// The serial panel: a tab and a log for each port, and a line to send.
import { byId, make } from "../dom.js";

const PIECES_KEPT = 1000;
/** @type {Record<string, string>} */
const LINE_ENDS = { LF: "\n", "CR LF": "\r\n", CR: "\r", none: "" };

export class SerialPanel {
  /** @type {{ tab: HTMLButtonElement, log: HTMLElement, takesText: boolean }[]} */
  #ports = [];
  #chosen = 0;
  #view = byId("serial", HTMLPreElement);
  #tabs = byId("ports", HTMLElement);
  #form = byId("sender", HTMLFormElement);

  /** @param {(command: Command) => void} send */
  constructor(send) {
    this.#form.addEventListener("submit", (event) => {
      const line = byId("line", HTMLInputElement);
      event.preventDefault();
      send({ type: "send", port: this.#chosen, text: line.value + LINE_ENDS[byId("line-end", HTMLSelectElement).value] });
      line.value = "";
    });
  }

  /** @param {PortName[]} names */
  reset(names) {
    this.#ports = names.map(({ name, takes_text }, place) => {
      const tab = make("button", "", name);
      tab.addEventListener("click", () => this.#choose(place));
      return { tab, log: make("span"), takesText: takes_text };
    });
    this.#tabs.replaceChildren(...this.#ports.map((port) => port.tab));
    this.#choose(this.#chosen < names.length ? this.#chosen : 0);
  }

  /** @param {PortText[]} news */
  show(news) {
    const view = this.#view;
    const followsEnd = news[this.#chosen]?.pieces.length > 0 && view.scrollHeight - view.scrollTop - view.clientHeight < 30;
    news.forEach(({ is_used, clears, pieces }, place) => {
      const { tab, log } = this.#ports[place];
      tab.hidden = !is_used && place !== this.#chosen;
      if (clears) log.replaceChildren();
      if (pieces.length > 0 && place !== this.#chosen) tab.classList.add("unread");
      log.append(...pieces.map(({ speaker, text }) => make("span", speaker, text)));
      while (log.childNodes.length > PIECES_KEPT) log.firstChild?.remove();
    });
    this.#tabs.hidden = this.#ports.filter((port) => !port.tab.hidden).length < 2;
    if (followsEnd) view.scrollTop = view.scrollHeight;
  }

  /** @param {number} chosen */
  #choose(chosen) {
    this.#chosen = chosen;
    this.#ports.forEach(({ tab }, place) => (tab.ariaPressed = String(place === chosen)));
    const port = this.#ports[chosen];
    this.#form.hidden = !port?.takesText;
    port?.tab.classList.remove("unread");
    this.#view.replaceChildren(port?.log ?? "");
    this.#view.scrollTop = this.#view.scrollHeight;
  }
}
