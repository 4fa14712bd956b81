<?php
[$home, $socket] = file(__DIR__ . '/places.txt', FILE_IGNORE_NEW_LINES);

define('WP_HOME', $home);
define('WP_SITEURL', $home);
define('DB_HOST', "localhost:$socket");
define('DB_NAME', 'wordpress');
define('DB_USER', 'wordpress');
define('DB_PASSWORD', '');
define('DB_CHARSET', 'utf8mb4');
$table_prefix = 'wp_';

define('WP_ENVIRONMENT_TYPE', 'local'); // Allows application passwords without https.
define('WP_HTTP_BLOCK_EXTERNAL', true);
define('DISABLE_WP_CRON', true);
define('AUTOMATIC_UPDATER_DISABLED', true);
define('DISALLOW_FILE_MODS', true);

require_once ABSPATH . 'wp-settings.php';
