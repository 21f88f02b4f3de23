FROM maven:3.9-eclipse-temurin-17 AS build
WORKDIR /source
COPY . .
RUN mvn -B -ntp -Dquick -Dmaven.test.skip package \
    && cd /opt && jar xf /source/target/saccade-*.zip && chmod 755 saccade/bin/saccade

FROM eclipse-temurin:17-jre
RUN useradd --create-home --uid 10001 saccade && install -d -o saccade /data
COPY --from=build /opt/saccade /opt/saccade
ENV PATH=/opt/saccade/bin:$PATH
RUN saccade --make-class-archive && rm -rf /root/.javacpp
USER 10001
WORKDIR /data
ENTRYPOINT ["saccade"]
CMD ["--help"]
