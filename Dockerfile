# An image whose entry point is the stillopen command.
FROM node:24-slim AS build
WORKDIR /source
COPY . .
RUN npm install --ignore-scripts && npm pack --pack-destination /tmp

FROM node:24-slim
RUN --mount=from=build,source=/tmp,target=/packed \
  npm install --global --ignore-scripts /packed/stillopen-workspace-*.tgz && npm cache clean --force
ENTRYPOINT ["stillopen"]
