// Which proxy a server is reached through. The rules are those of Go's net/http, which kubectl follows. They
// differ from curl's and npm's: NO_PROXY takes CIDR ranges, loopback is never proxied, and ALL_PROXY is not read.
import { BlockList, isIP } from 'node:net';
import { InputError } from '../common/errors.ts';

type Environment = Readonly<Record<string, string | undefined>>;

const DEFAULT_PORTS: Readonly<Record<string, number>> = {
  'http:': 80,
  'https:': 443,
  'socks5:': 1080,
  'socks5h:': 1080,
};

export interface Address {
  /** A name, or an IP address with no brackets. */
  readonly host: string;
  readonly port: number;
}

export function addressOf({ hostname, port, protocol }: URL): Address {
  return { host: hostname.replace(/^\[|\]$/g, ''), port: Number(port || DEFAULT_PORTS[protocol]) };
}

function familyOf(ip: string): 'ipv4' | 'ipv6' {
  return isIP(ip) === 4 ? 'ipv4' : 'ipv6';
}

/** Without `prefix`, the range is the one address. */
function isInRange(host: string, network: string, prefix?: number): boolean {
  if (isIP(host) === 0 || isIP(host) !== isIP(network)) return false;
  const bits = isIP(network) === 4 ? 32 : 128;
  if (prefix !== undefined && prefix > bits) return false;
  const range = new BlockList();
  range.addSubnet(network, prefix ?? bits, familyOf(network));
  return range.check(host, familyOf(host));
}

function matchesEntry({ host, port }: Address, entry: string): boolean {
  if (entry === '*') return true;
  const cidr = /^(?<network>[^/]+)\/(?<prefix>\d+)$/.exec(entry)?.groups;
  if (cidr?.network) return isInRange(host, cidr.network, Number(cidr.prefix));

  // "name:port" or "[IPv6]:port". A bare IPv6 address has colons too, and no port.
  const parts = /^(?:\[(?<ipv6>.+)\]|(?<name>[^:]+)):(?<port>\d+)$/.exec(entry)?.groups;
  if (parts !== undefined && Number(parts.port) !== port) return false;
  const name = parts?.ipv6 ?? parts?.name ?? entry;
  if (isIP(name) !== 0 || isIP(host) !== 0) return isInRange(host, name);

  const domain = name.replace(/^\*\./, '.');
  if (domain.startsWith('.')) return host.endsWith(domain);
  return host === domain || host.endsWith(`.${domain}`);
}

function isExempt(address: Address, noProxy: string): boolean {
  const { host } = address;
  if (host === 'localhost' || isInRange(host, '127.0.0.0', 8) || isInRange(host, '::1')) return true;
  const entries = noProxy.split(',').map((entry) => entry.trim().toLowerCase());
  return entries.some((entry) => entry !== '' && matchesEntry(address, entry));
}

function parseProxy(setting: string, text: string): URL {
  const withScheme = text.includes('://') ? text : `http://${text}`;
  const url = URL.canParse(withScheme) ? new URL(withScheme) : undefined;
  if (url?.hostname && url.protocol in DEFAULT_PORTS) return url;
  // The text may hold a password, so the message leaves it out.
  throw new InputError(`${setting} is not an http, https or socks5 URL`);
}

/** The kubeconfig's `proxy-url` wins over the environment, NO_PROXY included. */
export function proxyFor(server: URL, proxyUrl: string | undefined, env: Environment): URL | undefined {
  if (proxyUrl !== undefined) return parseProxy("the kubeconfig's proxy-url", proxyUrl);
  const read = (name: string) => env[name] || env[name.toLowerCase()] || '';
  const variable = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  if (read(variable) === '' || isExempt(addressOf(server), read('NO_PROXY'))) return undefined;
  return parseProxy(variable, read(variable));
}
