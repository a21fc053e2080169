// Runs before JupyterLite, on the page of the live lessons.
{
  const WIDGET_VIEW_MIME_TYPE = "application/vnd.jupyter.widget-view+json";
  const MISSING_WIDGET_HTML =
    "<p>A widget was here. Run the cells down to here (Shift+Enter) to use it.</p>";
  const lesson = /^([^/]+)\.ipynb$/.exec(new URLSearchParams(location.search).get("path"))?.[1];
  if (lesson && lesson !== "playground") loading.fallbackLink.href = `../read/${lesson}.html`;

  let hasKernel = false; // each kernel runs in a worker
  window.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      hasKernel = true;
      loading.watchWorker(this);
    }
  };

  // A kernel ends with its page, so a saved widget is stale. Show its static fallback instead.
  function removeSavedWidgetViews(contents) {
    const originalGet = contents.get.bind(contents);
    contents.get = async (...args) => {
      const file = await originalGet(...args);
      for (const { data } of file.content?.cells?.flatMap((cell) => cell.outputs ?? []) ?? []) {
        if (!data?.[WIDGET_VIEW_MIME_TYPE]) continue;
        delete data[WIDGET_VIEW_MIME_TYPE];
        data["text/html"] ??= MISSING_WIDGET_HTML;
      }
      return file;
    };
  }

  // JupyterLite sets this just before it starts.
  Object.defineProperty(window, "jupyterapp", {
    configurable: true,
    set(app) {
      Object.defineProperty(window, "jupyterapp", { value: app });
      removeSavedWidgetViews(app.serviceManager.contents);
      app.restored.then(() => hasKernel || loading.hidePanel());
    },
  });
}
