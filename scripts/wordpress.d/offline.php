<?php
// WP_HTTP_BLOCK_EXTERNAL still lets WordPress call localhost, and says nothing about mail.
add_filter('pre_http_request', fn() => new WP_Error('offline', 'This site makes no requests.'));
add_filter('pre_wp_mail', '__return_false');
add_filter('pre_option_show_avatars', '__return_zero');
foreach (['_maybe_update_core', '_maybe_update_plugins', '_maybe_update_themes'] as $check) {
    remove_action('admin_init', $check);
}
