// A target serves the routes of the plans it takes part in: here, GET /fibonacci/{n}.
import { createServer } from "node:http";

/** @type {(n: number) => number} */
const fibonacci = (n) => (n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2));

/** @type {(url: string) => [status: number, body: object]} */
const answer = (url) => {
  const argument = /^\/fibonacci\/(.*)$/.exec(url)?.[1];
  if (argument === undefined) return [404, { error: "no such route" }];
  const n = Number(argument);
  if (!/^\d+$/.test(argument) || n > 40) return [400, { error: "n must be 0 to 40" }];
  return [200, { n, value: fibonacci(n) }];
};

createServer((request, response) => {
  const [status, body] = answer(request.url ?? "");
  response.statusCode = status;
  response.setHeader("Content-Type", "application/json; charset=utf-8");
  response.end(JSON.stringify(body));
}).listen({ host: "127.0.0.1", port: Number(process.env.PORT), backlog: 4096 });
