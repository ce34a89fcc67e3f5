import { existsSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
// The package's index would load every model and helper too.
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { decodeJwt } from 'jose';
import * as z from 'zod';
import { SECOND } from '../common/duration.ts';
import { errorMessage } from '../common/errors.ts';
import { quoted } from '../common/printable.ts';
import { isRecord } from '../common/shape.ts';
import { ApiError } from './api-error.ts';
import { ExecPlugin } from './exec-plugin.ts';
import type { Target } from './kubeconfig.ts';
import type { UserEntry } from './kubeconfig-file.ts';

/** What one request needs to trust the server, and to say who is calling. */
export interface Credentials {
  readonly tls: Pick<RequestOptions, 'ca' | 'cert' | 'key' | 'rejectUnauthorized'>;
  readonly headers: Readonly<Record<string, string>>;
  /** Call it after a 401. It is defined only where the next credentials may be better. */
  readonly drop?: () => void;
}

export type GetCredentials = (signal: AbortSignal | undefined) => Promise<Credentials>;

const EXEC_EXTENSION = 'client.authentication.k8s.io/exec';

/** The client library reads the certificates, and reloads a token file. */
function libraryConfig({ cluster, user }: Target): KubeConfig {
  // As in client-go, a token file wins over a token, which is its fallback.
  const tokenFile =
    user.tokenFile && (!user.token || existsSync(user.tokenFile)) ? user.tokenFile : undefined;
  const config = new KubeConfig();
  config.loadFromClusterAndUser(
    {
      name: 'cluster',
      server: cluster.server,
      caFile: cluster['certificate-authority'],
      caData: cluster['certificate-authority-data'],
      skipTLSVerify: Boolean(cluster['insecure-skip-tls-verify']),
    },
    {
      name: 'user',
      certFile: user['client-certificate'],
      certData: user['client-certificate-data'],
      keyFile: user['client-key'],
      keyData: user['client-key-data'],
      token: tokenFile ? undefined : user.token,
      authProvider: tokenFile ? { name: 'tokenFile', config: { tokenFile } } : undefined,
      username: user.username,
      password: user.password,
    },
  );
  return config;
}

async function fromLibrary(config: KubeConfig): Promise<Credentials> {
  const options: RequestOptions = {};
  await config.applyToHTTPSOptions(options);
  const { ca, cert, key, rejectUnauthorized = true, auth } = options;
  const bearer = isRecord(options.headers) ? options.headers.Authorization : undefined;
  const basic = auth ? `Basic ${Buffer.from(auth).toString('base64')}` : undefined;
  // A token file usually ends in a line feed, and the library leaves that in.
  const authorization = typeof bearer === 'string' ? bearer.trim() : basic;
  return { tls: { ca, cert, key, rejectUnauthorized }, headers: authorization ? { authorization } : {} };
}

const oidcSchema = z.object({
  name: z.literal('oidc'),
  config: z.object({ 'id-token': z.string().nullish() }).nullish(),
});

function isUnexpired(token: string): boolean {
  try {
    return (decodeJwt(token).exp ?? 0) * SECOND > Date.now();
  } catch {
    return false;
  }
}

/** A refresh uses up the refresh token, so it is left to kubectl, which locks and rewrites the kubeconfig. */
function tokenOfProvider(provider: NonNullable<UserEntry['auth-provider']>): string {
  const oidc = oidcSchema.safeParse(provider).data;
  if (oidc === undefined)
    throw new Error(`kubectl no longer has the auth-provider ${quoted(provider.name)}: use an exec plugin`);
  const token = oidc.config?.['id-token'];
  if (token && isUnexpired(token)) return token;
  throw new Error(
    'the OIDC token has expired. Run "kubectl auth whoami", which refreshes and saves it, and try again',
  );
}

/** The `spec.cluster` of KUBERNETES_EXEC_INFO. */
function clusterInfo({ cluster }: Target, { tls }: Credentials): object {
  return {
    server: cluster.server,
    'tls-server-name': cluster['tls-server-name'],
    'insecure-skip-tls-verify': cluster['insecure-skip-tls-verify'] || undefined,
    'certificate-authority-data': Buffer.isBuffer(tls.ca) ? tls.ca.toString('base64') : undefined,
    'proxy-url': cluster['proxy-url'],
    'disable-compression': cluster['disable-compression'] || undefined,
    config: cluster.extensions?.find(({ name }) => name === EXEC_EXTENSION)?.extension ?? null,
  };
}

export function credentialsOf(target: Target, requestTimeoutMs: number): GetCredentials {
  const config = libraryConfig(target);
  const plugin = target.user.exec ? new ExecPlugin(target.user.exec, requestTimeoutMs) : undefined;

  async function get(signal: AbortSignal | undefined): Promise<Credentials> {
    const stored = await fromLibrary(config);
    const provider = target.user['auth-provider'];
    if (provider && !stored.headers.authorization)
      return { ...stored, headers: { authorization: `Bearer ${tokenOfProvider(provider)}` } };
    // As in client-go, the plugin is not run for a user who has other credentials, such as --token.
    if (plugin === undefined || stored.headers.authorization || stored.tls.cert) return stored;
    const credential = await plugin.credential(() => clusterInfo(target, stored), signal);
    const { token, clientCertificateData, clientKeyData } = credential;
    return {
      tls: { ...stored.tls, cert: clientCertificateData || undefined, key: clientKeyData || undefined },
      headers: token ? { authorization: `Bearer ${token.trim()}` } : {},
      drop: () => plugin.drop(credential),
    };
  }

  // As in kubectl, a server that is reached with no TLS gets no credentials.
  if (target.cluster.server.startsWith('http:')) return () => Promise.resolve({ tls: {}, headers: {} });
  return (signal) =>
    get(signal).catch((error: unknown) => {
      const file = isRecord(error) && typeof error.path === 'string' ? `${error.path}: ` : '';
      const message = `cannot get the credentials for ${target.cluster.server}: ${file}${errorMessage(error)}`;
      throw new ApiError('no-credentials', message);
    });
}
