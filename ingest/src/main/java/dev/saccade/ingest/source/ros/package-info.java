/** Image and video topics of ROS, from a recording or through rosbridge. */
@NullMarked
package dev.saccade.ingest.source.ros;

import org.jspecify.annotations.NullMarked;
