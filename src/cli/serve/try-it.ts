import { resolve } from 'node:path';
import { GUARDED_DIALECTS } from '../../model/dialects/index.ts';
import { type Address, formatAddress } from '../../telemetry/listen.ts';
import { DEVELOPMENT_CA_FILE } from '../../tls/development.ts';

const shellWord = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** A command that sends a step back with no reason to the server that has just started. */
export function curlLine({ host, port }: Address, certDir: string): string {
  const podGroup = (phase: string) => ({ spec: { minMember: 2 }, status: { phase, running: 2 } });
  const request = {
    uid: '1',
    resource: { group: GUARDED_DIALECTS[0]?.apiGroup, resource: 'podgroups' },
    subResource: 'status',
    namespace: 'ml',
    name: 'train',
    operation: 'UPDATE',
    userInfo: { username: 'me' },
    oldObject: podGroup('Running'),
    object: podGroup('Pending'),
  };
  const review = JSON.stringify({ apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request });
  const reachableHost = host === '0.0.0.0' || host === '::' ? '127.0.0.1' : host;
  const url = `https://${formatAddress({ host: reachableHost, port })}/validate`;
  const ca = shellWord(resolve(certDir, DEVELOPMENT_CA_FILE));
  return `curl -sS --cacert ${ca} ${shellWord(url)} -H 'Content-Type: application/json' -d ${shellWord(review)}`;
}
