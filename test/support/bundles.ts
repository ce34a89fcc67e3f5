// The real programs that the tests run, and where each can be had. A new `version` gets a new cache directory.
export const BUNDLES = {
  'control-plane': {
    version: '1.34.3',
    programs: ['kube-apiserver', 'etcd', 'kubectl'],
    conda: ['kubernetes-server=1.34.3', 'kubernetes-client=1.34.3', 'etcd=3.4.16'],
    // The oldest Kubernetes that we support. The sums are those of controller-tools' envtest-releases.yaml.
    release: {
      url: (platform) =>
        `https://github.com/kubernetes-sigs/controller-tools/releases/download/envtest-v1.30.0/envtest-v1.30.0-${platform}.tar.gz`,
      algorithm: 'sha512',
      checksums: {
        'darwin-amd64':
          'e705b35189052880afefeac72797834d2750bfcfc8971dd913cc2b5575ea7222e9cfa3ebb38a5e5deec8f06089ecc654beaf9c4fe990acf41e57758c26b3d62a',
        'darwin-arm64':
          '48c1fa5555f021f8aa365faaa96b106804ce5e3022142a2a166bc91ecd5b22da79f012d20c1a4963e0236df00a214f3311cdd842de4ab19442ca1c83b3bcb859',
        'linux-amd64':
          'd53870e1a6c9b3b50366489a9387f4e254c664955e932e3e25e2088bb437b270bfab75d241b50849233f9a34bb1f08b41567ebb81ea29352104ae0f5b1cb9e88',
        'linux-arm64':
          '140748efaa394598f50175e809cd53896881ed046d93ebdfbd5442100f68b3d8d51fd22f8cf1ae06a6e43473897b789df0db6e0ae6c45c8320b000d5ee900005',
      },
    },
  },
  helm3: {
    version: '3.15',
    programs: ['helm'],
    conda: ['kubernetes-helm=3.15.1'],
    release: {
      url: (platform) => `https://get.helm.sh/helm-v3.15.4-${platform}.tar.gz`,
      algorithm: 'sha256',
      checksums: {
        'darwin-amd64': '1bc3f354f7ce4d7fd9cfa5bcc701c1f32c88d27076d96c2792d5b5226062aee5',
        'darwin-arm64': '88115846a1fb58f8eb8f64fec5c343d95ca394f1be811602fa54a887c98730ac',
        'linux-amd64': '11400fecfc07fd6f034863e4e0c4c4445594673fd2a129e701fe41f31170cfa9',
        'linux-arm64': 'fa419ecb139442e8a594c242343fafb7a46af3af34041c4eac1efcc49d74e626',
      },
    },
  },
  helm4: {
    version: '4.2',
    programs: ['helm'],
    conda: ['kubernetes-helm=4.2.0'],
    release: {
      url: (platform) => `https://get.helm.sh/helm-v4.2.4-${platform}.tar.gz`,
      algorithm: 'sha256',
      checksums: {
        'darwin-amd64': '6c163d687ca03c3b5c01928e53bbbcf9518278f47ce7a2f249a5a08e8bdaa2bc',
        'darwin-arm64': 'd747eb4e28bd2727173d15b759fa0a17822291ec09db7ced3d55af290a3661a2',
        'linux-amd64': 'c306b46f719b0a4da32d0f78ee21bf90ce8d602f15b22ab753f0674d1670a7f3',
        'linux-arm64': '564de2191b881e9f71b5606b25345821ea1682f06ab90499d3ab22b530176da1',
      },
    },
  },
  prometheus: {
    version: '2',
    programs: ['prometheus', 'promtool'],
    // conda-forge's build has no promtool.
    debian: ['prometheus'],
    release: {
      url: (platform) =>
        `https://github.com/prometheus/prometheus/releases/download/v2.54.0/prometheus-2.54.0.${platform}.tar.gz`,
      algorithm: 'sha256',
      checksums: {
        'darwin-amd64': 'ca4caee10bfd114adcffe8c23b80e53973be4a7c2666cd5a182a601f0eac2295',
        'darwin-arm64': '875db6df65636d047b6aea3cfac56f4a0e2deb325232fb87bda2383d0330f033',
        'linux-amd64': '465e1393a0cca9705598f6ffaf96ffa78d0347808ab21386b0c6aaec2cf7aa13',
        'linux-arm64': 'ed50b67cb833a225ec2a53b487c6e20372b20e56dce226423fa8611c8aa50392',
      },
    },
  },
  actionlint: {
    version: '1.7.12',
    programs: ['actionlint'],
    conda: ['actionlint=1.7.12'],
    release: {
      url: (platform) =>
        `https://github.com/rhysd/actionlint/releases/download/v1.7.12/actionlint_1.7.12_${platform.replace('-', '_')}.tar.gz`,
      algorithm: 'sha256',
      checksums: {
        'darwin-amd64': '5b44c3bc2255115c9b69e30efc0fecdf498fdb63c5d58e17084fd5f16324c644',
        'darwin-arm64': 'aba9ced2dee8d27fecca3dc7feb1a7f9a52caefa1eb46f3271ea66b6e0e6953f',
        'linux-amd64': '8aca8db96f1b94770f1b0d72b6dddcb1ebb8123cb3712530b08cc387b349a3d8',
        'linux-arm64': '325e971b6ba9bfa504672e29be93c24981eeb1c07576d730e9f7c8805afff0c6',
      },
    },
  },
  // For the newest npm, which does not run on Node 20. Only test:package needs it.
  node: { version: '24', programs: ['node'], conda: ['nodejs>=24.15,<25'] },
  // Only the benchmark needs it.
  opa: { version: '1.17.0', programs: ['opa'], conda: ['opa=1.17.0'] },
};
