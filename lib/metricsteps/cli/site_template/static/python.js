// Loads Pyodide in a worker, and posts its status to loading.js. Pyodide itself reports no progress,
// and only logs a failure.

const postStatus = (status) => postMessage({ metricsteps: status });
const resolveUrl = (name) => (name.startsWith("./") ? new URL(name, import.meta.url).href : name);
const originalFetch = fetch;
let downloadedBytes = 0;
let isEssential = true; // whether Python needs the current download in order to start

function reportFailedDownload(resource, cause) {
  const { host, pathname } = new URL(resource.url ?? resource, import.meta.url);
  const description = `${pathname.split("/").pop()} did not arrive from ${host} (${cause}).`;
  const failure = `${description} Your network may be down, or may block it.`;
  if (isEssential) postStatus({ failure });
}

async function fetchWithProgress(resource, options) {
  function write(chunk) {
    if (self.fetch === fetchWithProgress) postStatus({ bytes: (downloadedBytes += chunk.length) });
  }
  const handleError = (error) => reportFailedDownload(resource, error.message);
  const pendingResponse = originalFetch(resource, options);
  pendingResponse.catch(handleError);
  const response = await pendingResponse;
  if (!response.ok) reportFailedDownload(resource, `error ${response.status}`);
  response.clone().body?.pipeTo(new WritableStream({ write })).catch(handleError);
  return response;
}

export async function reportRejection(promise) {
  try {
    return await promise;
  } catch (error) {
    postStatus({ failure: error.message });
    throw error;
  }
}

export async function startPyodide({ packages, ...options }) {
  if (!self.WebAssembly) postStatus({ failure: "This browser has WebAssembly turned off." });
  postStatus({ bytes: downloadedBytes });
  self.fetch = fetchWithProgress;
  const scriptUrl = `${options.indexURL}pyodide.mjs`;
  const pyodideModule = await import(scriptUrl).catch(() =>
    reportFailedDownload(scriptUrl, "no script came"),
  );
  const packageUrls = packages.map(resolveUrl);
  return reportRejection(pyodideModule.loadPyodide({ ...options, packages: packageUrls }));
}

// A failed download is not reported here: Python raises when the package is imported.
export async function loadExtras(pyodide, names) {
  isEssential = false;
  await pyodide.loadPackage(names.map(resolveUrl));
  isEssential = true;
}

export function reportReady() {
  self.fetch = originalFetch;
  postStatus({ ready: true });
}

// JupyterLite calls this in place of Pyodide's own, and then runs Python to set up its kernel.
export async function loadPyodide({ extras, ...options }) {
  const pyodide = await startPyodide(options);
  await loadExtras(pyodide, extras);
  const originalRun = pyodide.runPythonAsync;
  pyodide.runPythonAsync = async (...code) => {
    const result = await reportRejection(originalRun(...code));
    if (pyodide.globals.has("pyodide_kernel")) {
      pyodide.runPythonAsync = originalRun;
      reportReady();
    }
    return result;
  };
  return pyodide;
}
