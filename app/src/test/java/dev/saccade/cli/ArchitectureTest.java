package dev.saccade.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses CODE = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.saccade");

    @ParameterizedTest
    @CsvSource({
        "scene, javax.imageio",
        "inference, jdk.incubator.vector",
        "protocol, dev.saccade.media.video org.apache.kafka.clients org.apache.kafka.common com.fasterxml",
        "net, javax.net.ssl",
        "ros, dev.saccade.net com.fasterxml com.github.luben com.google.protobuf org.apache.commons.compress",
        "media, org.bytedeco",
        "tflite, com.google.flatbuffers com.google.protobuf",
        "engine, jdk.incubator.vector dev.saccade.tflite dev.saccade.media dev.saccade.inference org.bytedeco.opencv org.bytedeco.javacpp ai.onnxruntime org.ejml com.fasterxml com.google.protobuf org.apache.commons.codec",
        "hub, dev.saccade.engine.model com.fasterxml org.apache.commons.codec",
        "ingest, dev.saccade.net org.apache.hc javax.net.ssl javax.crypto dev.saccade.media dev.saccade.protocol dev.saccade.ros dev.saccade.scene org.bytedeco org.apache.kafka.clients org.apache.kafka.common",
        "processor, dev.saccade.media dev.saccade.protocol dev.saccade.engine org.apache.kafka org.rocksdb",
        "sink, dev.saccade.net dev.saccade.media dev.saccade.protocol dev.saccade.ros org.bytedeco org.apache.kafka.clients org.apache.kafka.common com.sun.net.httpserver",
        "bench, dev.saccade.media dev.saccade.engine dev.saccade.inference org.ejml javax.imageio"
    })
    void aModuleUsesOnlyWhatItMay(String module, String allowed) {
        String[] packages = Stream.concat(
                        Stream.of("java", "org.jspecify", "org.slf4j", "dev.saccade." + module),
                        Arrays.stream(allowed.split(" ", -1)))
                .map(name -> name + "..")
                .toArray(String[]::new);
        classes()
                .that()
                .resideInAPackage("dev.saccade." + module + "..")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(packages)
                .check(CODE);
    }

    @Test
    void sourcesAndOutputsUseNoKafkaAndTheCommandsPackagesFormNoCycle() {
        noClasses()
                .that()
                .resideInAnyPackage("..ingest.source..", "..sink.output..", "..sink.viewer..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.apache.kafka..", "dev.saccade.ingest", "dev.saccade.sink")
                .check(CODE);
        slices().matching("dev.saccade.cli.(*)..").should().beFreeOfCycles().check(CODE);
    }

    /** FFmpeg is an optional dependency of the media module, so a user of the engine does not have it. */
    @Test
    void theEngineNeedsNoFfmpeg() {
        noClasses()
                .that()
                .resideInAnyPackage("dev.saccade.engine..", "dev.saccade.media")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.bytedeco.ffmpeg..", "dev.saccade.media.video..")
                .check(CODE);
    }
}
