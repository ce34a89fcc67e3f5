FROM node:24-alpine AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY src src
# COPY keeps the checkout's modes, and under a umask of 027 the image's user could not read package.json.
RUN npm run build \
  && npm ci --omit=dev --ignore-scripts --no-audit --no-fund \
  && find node_modules \( -name '*.map' -o -name '*.d.ts' \) -type f -delete \
  && chmod a+r package.json

# Only the Node binary comes over: no npm, no yarn, no headers.
FROM alpine:3
COPY --from=build /usr/lib/libstdc++.so.6 /usr/lib/libgcc_s.so.1 /usr/lib/
COPY --from=build /usr/local/bin/node /usr/local/bin/node
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
ENV NODE_ENV=production
# Almost nothing of a review outlives its call, so a young generation larger than this costs memory and gains no speed.
# V8 also lets garbage pile up in proportion to the heap that it may have.
ENV NODE_OPTIONS="--max-semi-space-size=4 --max-old-space-size=384"
# Numeric, so that runAsNonRoot can be checked.
USER 65532:65532
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["--help"]
