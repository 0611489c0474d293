// Asking the server for work, and following it.

async function call(method, path, body) {
  const headers = body && { "Content-Type": "application/json" };
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(
    () => {
      throw new Error("The console isn't answering. Start it again with `mtd-abm app`.");
    },
  );
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export class Job {
  cancelled = false;
  #number;

  /** Resolves to whether it ran to its end. Throws the server's message if it failed. */
  async run(request, onresult, onprogress) {
    this.#number = call("POST", "/jobs", request).then((it) => it.job);
    const number = await this.#number;
    let known = 0;
    while (!this.cancelled) {
      const news = await call("GET", `/jobs/${number}/${known}`);
      known += news.results.length;
      for (const result of news.results) if (!this.cancelled) await onresult(result);
      if (this.cancelled) break;
      if (news.state === "failed") throw new Error(news.error);
      if (news.state !== "running") return news.state === "done";
      onprogress(news);
    }
    return false;
  }

  async cancel() {
    this.cancelled = true;
    await call("DELETE", `/jobs/${await this.#number}`);
  }
}
