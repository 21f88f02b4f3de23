package dev.saccade.sink.output;

import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/** Finds a name that is not in use, by adding 2, 3 and so on to the one that is wanted. */
final class UniqueNames {
    private UniqueNames() {}

    /** {@code out.mp4} if it is free, and otherwise {@code out-2.mp4}, {@code out-3.mp4} and so on. */
    static Path file(Path wanted) {
        return find(wanted, n -> withSuffix(wanted, String.valueOf(n)), UniqueNames::exists);
    }

    /** {@code out-SUFFIX.mp4} for {@code out.mp4}. */
    static Path withSuffix(Path file, String suffix) {
        return file.resolveSibling(
                String.valueOf(file.getFileName()).replaceFirst("(\\.[^.]*)?$", "-" + suffix + "$1"));
    }

    /** The same for a folder, whose number goes at the very end. */
    static Path folder(Path wanted) {
        return find(wanted, n -> wanted.resolveSibling(wanted.getFileName() + "-" + n), UniqueNames::exists);
    }

    private static boolean exists(Path path) {
        return Files.exists(path, LinkOption.NOFOLLOW_LINKS);
    }

    /**
     * Returns the wanted name if it is free, and otherwise a free numbered name that follows a taken one. The search
     * doubles and then bisects, so a thousand taken names cost twenty checks.
     */
    static <T> T find(T wanted, IntFunction<T> numbered, Predicate<T> isTaken) {
        if (!isTaken.test(wanted)) {
            return wanted;
        }
        int taken = 1;
        int free = 2;
        while (isTaken.test(numbered.apply(free))) {
            taken = free;
            free = Math.multiplyExact(free, 2);
        }
        while (free - taken > 1) {
            int middle = (taken + free) >>> 1;
            if (isTaken.test(numbered.apply(middle))) {
                taken = middle;
            } else {
                free = middle;
            }
        }
        return numbered.apply(free);
    }
}
