import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { createSecureContext } from 'node:tls';
import { errorMessage, InputError } from '../common/errors.ts';

/** A certificate, or a chain that starts with it, and its private key. Both are PEM. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
}

const PEM_CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Every certificate in a PEM text that can be read, in order. */
export function certificatesIn(pem: string): X509Certificate[] {
  return (pem.match(PEM_CERTIFICATE) ?? []).flatMap((block) => {
    try {
      return [new X509Certificate(block)];
    } catch {
      return [];
    }
  });
}

function startOf(certificate: X509Certificate): number {
  return Date.parse(certificate.validFrom);
}

export function expiryOf(certificate: X509Certificate): number {
  return Date.parse(certificate.validTo);
}

export function isValidFor(certificate: X509Certificate, name: string): boolean {
  return (isIP(name) ? certificate.checkIP(name) : certificate.checkHost(name)) !== undefined;
}

/** Returns the pair's certificate, or throws. `source` says where each half came from, for the error message. */
export function checkKeyPair(pair: KeyPair, source: KeyPair): X509Certificate {
  const [certificate] = certificatesIn(pair.cert);
  if (certificate === undefined) throw new InputError(`${source.cert} holds no PEM certificate`);
  let key: KeyObject;
  try {
    key = createPrivateKey(pair.key);
  } catch {
    throw new InputError(`${source.key} holds no unencrypted PEM private key`);
  }
  if (!certificate.checkPrivateKey(key))
    throw new InputError(`${source.key} is not the key of ${source.cert}`);
  return certificate;
}

/** As `checkKeyPair`, and also checks the rest of the chain, and that a TLS server can use the pair. */
export function checkServingPair(pair: KeyPair, source: KeyPair): X509Certificate {
  const readable = certificatesIn(pair.cert).length;
  // OpenSSL passes over a certificate whose first line is damaged, and would serve the chain without it.
  const markers = [/BEGIN CERTIFICATE/g, /END CERTIFICATE/g].map(
    (marker) => pair.cert.match(marker)?.length ?? 0,
  );
  if (markers.some((count) => count > readable)) {
    throw new InputError(`${source.cert} holds a certificate that is damaged or cut short`);
  }
  const leaf = checkKeyPair(pair, source);
  try {
    createSecureContext(pair);
  } catch (error) {
    throw new InputError(`${source.cert} cannot be used for TLS: ${errorMessage(error)}`);
  }
  return leaf;
}

export function isInDate(certificate: X509Certificate, now = Date.now()): boolean {
  return startOf(certificate) <= now && now < expiryOf(certificate);
}

/** The certificate in `bundle` that vouches for a chain, which starts with its leaf. */
export function trustAnchorOf(chain: string, bundle: string): X509Certificate | undefined {
  const anchors = certificatesIn(bundle).filter((anchor) => isInDate(anchor));
  const signs = (issuer: X509Certificate, subject: X509Certificate) =>
    issuer.raw.equals(subject.raw) || (subject.checkIssued(issuer) && subject.verify(issuer.publicKey));
  const [leaf, ...rest] = certificatesIn(chain);
  const intermediates = rest.filter((intermediate) => isInDate(intermediate));
  let current = leaf;
  while (current !== undefined) {
    const subject = current;
    const anchor = anchors.find((candidate) => signs(candidate, subject));
    if (anchor !== undefined) return anchor;
    // Each intermediate is used once, so a chain with a cycle ends.
    const index = intermediates.findIndex((candidate) => signs(candidate, subject));
    current = index < 0 ? undefined : intermediates.splice(index, 1)[0];
  }
  return undefined;
}
