<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.saccade</groupId>
    <artifactId>saccade</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>saccade-engine</artifactId>
  <description>One camera's step from frame to mask, with no Kafka.</description>

  <properties>
    <internal>false</internal>
    <excludePackageNames>dev.saccade.engine.internal:dev.saccade.engine.internal.*</excludePackageNames>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.saccade</groupId>
      <artifactId>saccade-models</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.saccade</groupId>
      <artifactId>saccade-inference</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.saccade</groupId>
      <artifactId>saccade-scene</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.saccade</groupId>
      <artifactId>saccade-media</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.ejml</groupId>
      <artifactId>ejml-ddense</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <!-- Compiled apart: Java 17 cannot silence the incubator warning, which -Werror refuses. -->
          <execution>
            <id>compile-simd</id>
            <goals>
              <goal>compile</goal>
            </goals>
            <configuration>
              <compileSourceRoots>
                <root>${project.basedir}/src/main/simd</root>
              </compileSourceRoots>
              <failOnWarning>false</failOnWarning>
              <compilerArgs combine.children="append">
                <arg>--add-modules=jdk.incubator.vector</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>--add-modules=jdk.incubator.vector</argLine>
        </configuration>
        <executions>
          <execution>
            <id>test-scalar</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <argLine>-Dsaccade.test.scalar=true</argLine>
              <includes>**/belief/*Test.java,**/motion/*Test.java,**/render/*Test.java,**/ScoreReaderTest.java</includes>
              <skip>${quick}</skip>
              <reportNameSuffix>scalar</reportNameSuffix>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
