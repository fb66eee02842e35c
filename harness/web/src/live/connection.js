// Keeps a WebSocket to avrig open, and notices when it has gone quiet.

const RETRY_MS = 1500;
/** avrig sends something each second, even while it is paused. */
const MAX_SILENT_SECONDS = 4;

/**
 * Connects, and connects again after every loss. Returns the function that sends a command.
 * @param {(update: Update) => void} receive
 * @param {() => void} lose
 * @returns {(command: Command) => void}
 */
export function connect(receive, lose) {
  /** @type {WebSocket} */
  let socket;
  let watchdog = 0;

  function open() {
    let silentSeconds = 0;
    socket = new WebSocket(`ws://${location.host}/socket${location.search}`);
    socket.onclose = giveUp;
    socket.onmessage = (event) => {
      silentSeconds = 0;
      receive(JSON.parse(event.data));
    };
    // Ticks are counted, and not time, so that a page that has itself stalled does not blame avrig.
    watchdog = setInterval(() => ++silentSeconds >= MAX_SILENT_SECONDS && giveUp(), 1000);
  }

  // A peer that has vanished never answers `close`, so this does not wait for that.
  function giveUp() {
    clearInterval(watchdog);
    socket.onclose = socket.onmessage = null;
    socket.close();
    lose();
    setTimeout(open, RETRY_MS);
  }

  open();
  return (command) => {
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(command));
  };
}
