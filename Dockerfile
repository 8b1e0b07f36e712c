FROM node:22-bookworm-slim AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:22-bookworm-slim
WORKDIR /app
ENV NODE_ENV=production HOST=0.0.0.0
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/package.json ./
COPY --from=build /app/bin bin
COPY --from=build /app/dist dist
# A new volume mounted on /print takes its owner from this folder.
RUN ln -s /app/bin/sendonce.js /usr/local/bin/sendonce && install -d -o node -g node /print
USER node
EXPOSE 3000
ENTRYPOINT ["sendonce"]
CMD ["api"]
