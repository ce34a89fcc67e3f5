# Publishes the image, the chart and the package when a tag such as v1.2.3 is pushed.
# It needs no secret: on npm, name this file as the package's trusted publisher.
# The image and the chart go to this repository's owner on ghcr.io.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

concurrency:
  group: release-${{ github.ref }}

jobs:
  version:
    runs-on: ubuntu-latest
    timeout-minutes: 5
    outputs:
      version: ${{ steps.names.outputs.version }}
      registry: ${{ steps.names.outputs.registry }}
    steps:
      - uses: actions/checkout@v7
      # The tests hold Chart.yaml to the version in package.json.
      - name: Check that the tag is the package's version
        id: names
        run: |
          version=$(jq -r .version package.json)
          if [ "v$version" != "$GITHUB_REF_NAME" ]; then
            echo "::error::the tag is $GITHUB_REF_NAME, but package.json says $version"
            exit 1
          fi
          echo "version=$version" >> "$GITHUB_OUTPUT"
          echo "registry=ghcr.io/${GITHUB_REPOSITORY_OWNER,,}" >> "$GITHUB_OUTPUT"

  checks:
    needs: version
    uses: ./.github/workflows/ci.yaml

  # Nothing becomes public until all three have been built.
  build:
    needs: version
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      REGISTRY: ${{ needs.version.outputs.registry }}
      VERSION: ${{ needs.version.outputs.version }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 24
          package-manager-cache: false
      - uses: azure/setup-helm@v5
      - uses: docker/setup-qemu-action@v4
      - uses: docker/setup-buildx-action@v4
      - name: Package the chart
        run: |
          mkdir -p release
          .ci/name-release "$REGISTRY" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/docs/runbook.md"
          helm package charts/podgroup-guard --destination release/chart
      - name: Pack the command
        run: |
          npm ci --ignore-scripts --no-audit --no-fund
          # npm trusts a publisher only for the repository that package.json names.
          npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
          npm pack --pack-destination release
      - uses: docker/build-push-action@v7
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          outputs: type=oci,dest=release/image.tar
          sbom: true
          labels: |
            org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
            org.opencontainers.image.revision=${{ github.sha }}
            org.opencontainers.image.version=${{ needs.version.outputs.version }}
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: release

  publish:
    needs: [version, checks, build]
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      packages: write
      id-token: write
    env:
      REGISTRY: ${{ needs.version.outputs.registry }}
      VERSION: ${{ needs.version.outputs.version }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
      - uses: actions/setup-node@v7
        with:
          # Its npm is 11.5.1 or later, as trusted publishing needs.
          node-version: 24
          package-manager-cache: false
      - uses: azure/setup-helm@v5
      - uses: docker/login-action@v4
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - run: skopeo copy --all oci-archive:image.tar "docker://$REGISTRY/podgroup-guard:$VERSION"
      # After the image, so that no published chart names an image that is missing.
      - run: helm push "chart/podgroup-guard-$VERSION.tgz" "oci://$REGISTRY/charts"
      # Last, because npm never lets a version be published again. It adds provenance itself if the repository is public.
      - run: npm publish "./podgroup-guard-$VERSION.tgz" --access public --tag "$NPM_TAG"
        env:
          NPM_TAG: ${{ contains(needs.version.outputs.version, '-') && 'next' || 'latest' }}
