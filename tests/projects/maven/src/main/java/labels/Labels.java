package labels;

import org.apache.commons.lang3.StringUtils;

public final class Labels {
    /** The label, or "untitled" if it has nothing to see. */
    public static String shown(String label) {
        return StringUtils.defaultIfBlank(label, "untitled");
    }
}
