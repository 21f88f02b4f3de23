/** ROS 2's messages in CDR, recordings in MCAP and SQLite, and the rosbridge protocol, with no ROS installed. */
@NullMarked
package dev.saccade.ros;

import org.jspecify.annotations.NullMarked;
