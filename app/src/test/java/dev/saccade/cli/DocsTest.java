package dev.saccade.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DocsTest {
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");

    private static Stream<Path> pages() throws IOException {
        return Stream.concat(
                Stream.of("README.md", "CHANGELOG.md", "tools/training/README.md")
                        .map(Needs.ROOT::resolve),
                Street.listed(Needs.ROOT.resolve("docs"), ".md").stream());
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsToAFileAndAHeading(Path page) throws IOException {
        for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).exists();
            if (link.group(2) != null) {
                assertThat(Files.readAllLines(target))
                        .as("the headings of " + target)
                        .filteredOn(line -> line.startsWith("#"))
                        .map(line -> line.replaceAll("^#+ |[^\\w -]", "")
                                .replace(' ', '-')
                                .toLowerCase(Locale.ROOT))
                        .contains(link.group(2));
            }
        }
    }

    @Test
    void theJavaPageShowsTheExampleThatTheTestsRun() throws IOException {
        String example = Files.readString(
                Needs.ROOT.resolve("lib/engine/src/test/java/dev/saccade/engine/example/InProcess.java"));
        assertThat(Files.readString(Needs.ROOT.resolve("docs/java.md")))
                .contains(example.substring(example.indexOf("import ")));
    }
}
