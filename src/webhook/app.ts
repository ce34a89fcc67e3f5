import type { IncomingMessage, ServerResponse } from 'node:http';
import express, { type Express } from 'express';
import { decodeAdmissionReview } from '../admission/review.ts';
import { errorMessage } from '../common/errors.ts';
import { printable } from '../common/printable.ts';
import type { Logger } from '../telemetry/log.ts';
import type { Metrics } from '../telemetry/metrics.ts';
import type { Authenticator } from './auth/authenticator.ts';
import { createBodyReader } from './body.ts';
import { type CallResult, countCalls, resultOfResponse, resultOfStatus, type WebhookName } from './calls.ts';
import { type Handler, HttpError } from './handler.ts';
import { parseBody } from './json.ts';
import { ROUTES, type Route } from './routes.ts';

export interface AppOptions {
  readonly handlers: Readonly<Record<WebhookName, Handler>>;
  readonly authenticate: Authenticator | undefined;
  /** Whether the API server sends schedulers to their own route. */
  readonly separatesSchedulers: () => boolean;
  readonly isClosing: () => boolean;
  readonly metrics: Metrics;
  readonly log: Logger;
}

export function createApp(options: AppOptions): Express {
  const readBody = createBodyReader();
  const countCall = countCalls(options.metrics);

  // Express's own res.json would add an ETag, a charset lookup and a second copy of the body.
  function send(response: ServerResponse, code: number, body: unknown): void {
    const text = JSON.stringify(body);
    if (options.isClosing()) response.setHeader('connection', 'close');
    response.writeHead(code, {
      'content-type': 'application/json',
      'content-length': Buffer.byteLength(text),
    });
    response.end(text);
  }

  // The API server passes the message of a Status on to its own client.
  function sendError(response: ServerResponse, { code, message }: HttpError): void {
    send(response, code, { apiVersion: 'v1', kind: 'Status', status: 'Failure', code, message });
  }

  async function handle(
    { webhook, hasEnforceLabel, takesSchedulers }: Route,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<CallResult> {
    const caller = request.socket.remoteAddress;
    const isNoScheduler = !takesSchedulers && options.separatesSchedulers();
    try {
      const authError = options.authenticate && (await options.authenticate(request));
      if (authError) throw authError;
      const decoded = decodeAdmissionReview(parseBody(await readBody(request)));
      if (!decoded.ok) throw new HttpError(400, decoded.error);
      const admissionResponse = options.handlers[webhook](decoded.value, {
        hasEnforceLabel,
        isNoScheduler,
        caller,
      });
      const reply = { uid: decoded.value.uid, ...admissionResponse };
      send(response, 200, { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', response: reply });
      return resultOfResponse(admissionResponse);
    } catch (error) {
      const httpError =
        error instanceof HttpError
          ? error
          : new HttpError(500, `internal error: ${printable(errorMessage(error))}`);
      if (httpError === error)
        options.log.debug({ webhook, caller, code: httpError.code }, '%s', httpError.message);
      else options.log.error({ webhook, caller, err: error }, 'a review could not be answered');
      sendError(response, httpError);
      return resultOfStatus(httpError.code);
    }
  }

  const app = express().disable('x-powered-by').disable('etag');
  for (const route of ROUTES) {
    app.post(route.path, async (request, response) => {
      const start = performance.now();
      const result = await handle(route, request, response);
      countCall(route.webhook, result, (performance.now() - start) / 1000);
    });
  }
  app.all(
    ROUTES.map(({ path }) => path),
    (_request, response) => {
      sendError(response.setHeader('allow', 'POST'), new HttpError(405, 'use POST, with an AdmissionReview'));
    },
  );
  app.use((_request, response) => {
    sendError(response, new HttpError(404, 'not found: this port serves POST /validate and POST /mutate'));
  });
  return app;
}
