configure_file(
  input: 'org.emberline.record.policy.in',
  output: 'org.emberline.record.policy',
  configuration: { 'APP_ID': app_id, 'HELPER_PATH': helper_path },
  install_dir: get_option('datadir') / 'polkit-1/actions',
)
