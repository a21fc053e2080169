// Shows the progress of loading Python. On failure, shows the cause and links to the static pages.
// The script's element gives `data-bytes`, the rough size of the download.
const loading = (() => {
  const STALL_TIMEOUT_MS = 45_000;
  const MISSING_SCRIPT_MESSAGE = "A part of this page did not arrive. Check your network.";
  const expectedBytes = document.currentScript.dataset.bytes;
  const panel = document.createElement("aside");
  panel.id = "loading";
  panel.innerHTML = `<p role="status"></p><progress max="1" aria-label="Loading"></progress>
    <p><a href="../index.html#contents">Read the lessons</a> as plain pages, which need no Python.
    <button hidden onclick="location.reload()">Try again</button></p>`;
  const [status, progressBar, fallbackLink, retryButton] =
    panel.querySelectorAll("[role], progress, a, button");
  let stallTimer;

  function showProgress(message, fraction) {
    if (panel.className === "failed") return; // keep the first error, which is the root cause
    if (status.textContent !== message) status.textContent = message;
    progressBar.value = fraction;
    retryButton.hidden = true;
    if (!panel.isConnected) document.documentElement.append(panel);
    clearTimeout(stallTimer);
    stallTimer = setTimeout(() => {
      status.textContent =
        "Nothing has happened for a while. The network may be slow or may block Python's files, " +
        "or this browser may be too old or short of memory.";
      retryButton.hidden = false;
    }, STALL_TIMEOUT_MS);
  }

  function showFailure(traceback) {
    if (!panel.isConnected) return; // Python has started, so this is not a loading error
    showProgress(`Python could not load. ${traceback.trim().split("\n").pop()}`, 0);
    panel.className = "failed";
    retryButton.hidden = false;
    clearTimeout(stallTimer);
  }

  function hidePanel() {
    if (panel.className !== "failed") panel.remove();
    clearTimeout(stallTimer);
  }

  function handleStatus({ bytes, ready, failure }) {
    if (failure) showFailure(failure);
    else if (ready) hidePanel();
    else {
      const downloadedFraction = Math.min(1, bytes / expectedBytes);
      showProgress("Downloading and starting Python…", 0.1 + 0.75 * downloadedFraction);
    }
  }

  // The worker runs python.js.
  function watchWorker(worker) {
    worker.addEventListener("message", ({ data }) => {
      if (data.metricsteps) handleStatus(data.metricsteps);
    });
    worker.addEventListener("error", (error) => {
      showFailure(error.message ?? MISSING_SCRIPT_MESSAGE);
    });
  }

  function handleScriptError({ target }) {
    if (target.localName === "script") showFailure(MISSING_SCRIPT_MESSAGE);
  }

  addEventListener("error", handleScriptError, true);
  showProgress("Loading the page…", 0.03);
  return { watchWorker, hidePanel, fallbackLink };
})();
